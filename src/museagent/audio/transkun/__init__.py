"""Transkun (Yan and Duan), run from an ONNX export of the weights in its makers' package."""
