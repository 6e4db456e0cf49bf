#include "matrix.h"

#include <glog/logging.h>

#include <algorithm>
#include <numeric>

namespace sample {

Matrix::Matrix(size_t rows, size_t cols, std::vector<double> values)
    : rows_(rows), cols_(cols), values_(std::move(values)) {
  CHECK_EQ(values_.size(), rows * cols);
}

Matrix::~Matrix() { CHECK_EQ(values_.size(), rows_ * cols_); }

double Matrix::At(size_t row, size_t col) const {
  CHECK_LT(col, cols_) << "Column " << col << " is past the end of the row";
  DCHECK_LT(row, rows_);
  return values_[row * cols_ + col];
}

std::unique_ptr<Matrix> Matrix::Times(const Matrix* other) const {
  CHECK(other);
  CHECK(cols_ == other->rows_) << "bad shapes";
  std::vector<double> product(rows_ * other->cols_);
  for (size_t row = 0; row < rows_; ++row) {
    for (size_t col = 0; col < other->cols_; ++col) {
      for (size_t inner = 0; inner < cols_; ++inner) {
        product[row * other->cols_ + col] +=
            At(row, inner) * other->At(inner, col);
      }
    }
  }
  return std::make_unique<Matrix>(rows_, other->cols_, std::move(product));
}

double Matrix::Reduce(const std::string& how) const {
  CHECK(!IsEmpty());
  if (how == "sum") return std::accumulate(values_.begin(), values_.end(), 0.0);
  if (how == "max") return *std::max_element(values_.begin(), values_.end());
  LOG(FATAL) << "There is no reduction called " << how << std::endl;
}

}  // namespace sample
