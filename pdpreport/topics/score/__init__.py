"""How good the predictions are as a score: calibration, lift, and stability between tables."""
