// Prints a reduction of a matrix's square: `main sum` or `main max`.
#include <glog/logging.h>

#include <iostream>

#include "matrix.h"

int main(int argc, char** argv) {
  CHECK_EQ(argc, 2) << "Give the name of one reduction: sum or max";
  const sample::Matrix matrix(2, 2, {1, 2, 3, 4});
  std::cout << matrix.Times(&matrix)->Reduce(argv[1]) << std::endl;
}
