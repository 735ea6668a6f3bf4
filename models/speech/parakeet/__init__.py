"""NVIDIA's Parakeet recogniser, on onnxruntime.

Other runtimes take converted weights from third parties, and give one text. tess needs several candidates, a search
that favours the fleet's words, and an encoder that keeps its work while the user goes on speaking.
"""
