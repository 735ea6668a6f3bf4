"""The shapes of parakeet-tdt-0.6b-v3, and the files that it is converted to."""

MELS, HOP, FFT_SIZE, WINDOW_SIZE = 128, 160, 512, 400
MELS_PER_STEP = 8
STEP = HOP * MELS_PER_STEP
"""The samples that make one step of the encoder: 80 ms."""
MAX_STEPS = 376
LAYERS, WIDTH, HEADS, HEAD_WIDTH, KERNEL = 24, 1024, 8, 128, 9
KEPT_WIDTH = 3 * WIDTH
"""What a layer needs of an earlier step: its key, its value and the input of its convolution."""
JOINT_WIDTH = 640
STATE_WIDTH = 4 * JOINT_WIDTH
BLANK = 8192
"""The last token. The scores after it are those of moving on by 0 to 4 steps."""
PREDICTOR, JOINT, TOKENS = "predictor.onnx", "joint.onnx", "tokens.json"
