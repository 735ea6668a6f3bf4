"""NVIDIA's Parakeet recogniser, on onnxruntime.

docs/voice.md says why no ready-made runtime is used.
"""
