"""Makes legal CUDA C++17 programs from a seed. case.py says how their parts fit together."""
