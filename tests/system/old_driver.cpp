// A libcuda.so.1 that says it is the driver for CUDA 11.4.

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
extern "C" int cuInit(unsigned /*flags*/) { return 0; }

extern "C" int cuDriverGetVersion(int* version) {
  *version = 11040;
  return 0;
}
// NOLINTEND(readability-identifier-naming)
