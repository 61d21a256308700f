"""The looks that keys such as `importance` take at each outer fold's model."""
