template <class T> __constant__ T coef[2];
