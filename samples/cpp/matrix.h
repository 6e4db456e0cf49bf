#pragma once

#include <memory>
#include <string>
#include <vector>

namespace sample {

class Matrix {
 public:
  Matrix(int rows, int cols, std::vector<double> values);
  ~Matrix();

  double At(int row, int col) const;
  std::unique_ptr<Matrix> Times(const Matrix* other) const;
  double Reduce(const std::string& how) const;

 private:
  int rows_;
  int cols_;
  std::vector<double> values_;
};

}  // namespace sample
