// Prints a reduction of a matrix's square: `main sum` or `main max shear`.
#include <glog/logging.h>

#include <iostream>
#include <map>

#include "matrix.h"

using sample::Matrix;

const Matrix& Find(const std::string& name) {
  static const std::map<std::string, Matrix> examples = {
      {"counting", Matrix(2, 2, {1, 2, 3, 4})},
      {"shear", Matrix(2, 2, {1, 1, 0, 1})},
      {"wide", Matrix(1, 2, {1, 2})}};
  auto it = examples.find(name);
  CHECK(it != examples.end());
  return it->second;
}

std::unique_ptr<Matrix> Squared(const Matrix& matrix) {
  CHECK(matrix.IsSquare());
  return matrix.Times(&matrix);
}

int main(int argc, char** argv) {
  CHECK(argc == 2 || argc == 3) << "Give a reduction, and perhaps a matrix";
  const Matrix& matrix = Find(argc == 3 ? argv[2] : "counting");
  std::cout << Squared(matrix)->Reduce(argv[1]) << std::endl;
}
