"""COCO, with or without video keys, and YouTube-VIS."""
