"""CVAT for video 1.1. Frames count from 0 in the source video, whatever the task's step."""
