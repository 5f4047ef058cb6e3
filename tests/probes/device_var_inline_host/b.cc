inline int counter = 40;
int bump() { return ++counter; }
