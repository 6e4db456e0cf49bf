#include "matrix.h"

#include <glog/logging.h>

#include <algorithm>
#include <numeric>

namespace sample {

Matrix::Matrix(int rows, int cols, std::vector<double> values)
    : rows_(rows), cols_(cols), values_(std::move(values)) {
  CHECK_EQ(values_.size(), rows * cols);
}

Matrix::~Matrix() { CHECK_GE(rows_, 0); }

double Matrix::At(int row, int col) const {
  CHECK(row >= 0 && row < rows_);
  CHECK_LT(col, cols_) << "Column " << col << " is past the end of the row";
  DCHECK_GE(col, 0);
  return values_[row * cols_ + col];
}

std::unique_ptr<Matrix> Matrix::Times(const Matrix* other) const {
  CHECK(other);
  CHECK(cols_ == other->rows_) << "bad shapes";
  std::vector<double> product(rows_ * other->cols_);
  for (int row = 0; row < rows_; ++row) {
    for (int col = 0; col < other->cols_; ++col) {
      for (int inner = 0; inner < cols_; ++inner) {
        product[row * other->cols_ + col] +=
            At(row, inner) * other->At(inner, col);
      }
    }
  }
  return std::make_unique<Matrix>(rows_, other->cols_, std::move(product));
}

double Matrix::Reduce(const std::string& how) const {
  CHECK(!values_.empty());
  if (how == "sum") return std::accumulate(values_.begin(), values_.end(), 0.0);
  if (how == "max") return *std::max_element(values_.begin(), values_.end());
  LOG(FATAL) << "There is no reduction called " << how << std::endl;
}

}  // namespace sample
