#pragma once

#include <memory>
#include <string>
#include <vector>

namespace sample {

class Matrix {
 public:
  Matrix(size_t rows, size_t cols, std::vector<double> values);
  ~Matrix();

  bool IsEmpty() const { return values_.empty(); }
  bool IsSquare() const { return rows_ == cols_; }
  double At(size_t row, size_t col) const;
  std::unique_ptr<Matrix> Times(const Matrix* other) const;
  double Reduce(const std::string& how) const;

 private:
  size_t rows_;
  size_t cols_;
  std::vector<double> values_;
};

}  // namespace sample
