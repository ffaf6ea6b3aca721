"""Just enough of an H.264 encoder for the overlay video, since that is the one codec that every browser plays.

OpenCV's wheels have no such encoder, and their VP9 takes 0.2 s for a picture of a field. PyAV's and imageio's wheels
bring x264, which is under the GPL. Clauses and tables are those of ITU-T H.264.
"""
