#include <cstdio>

float square(float value);

int main() { std::printf("%g\n", square(12)); }
