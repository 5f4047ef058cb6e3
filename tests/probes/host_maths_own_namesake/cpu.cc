double erfinv(double x) { return x; }
int min(int, int) { return -1; }
