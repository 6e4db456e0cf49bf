#include <Eigen/Dense>
#include <Eigen/Sparse>

void f(Eigen::Vector3d v, Eigen::MatrixXf m, Eigen::Map<const Eigen::VectorXi> map, Eigen::SparseMatrix<double> s, Eigen::Quaterniond q) {
  KNOWN << v.size() << v.x() << v[1] << v.data() << v.sum() << v.allFinite() << m.rows() << m.coeff(0, 0) << m.maxCoeff() << m.hasNaN()
        << m.isApprox(m) << m.determinant() << map.cols() << map.data() << s.nonZeros() << s.isCompressed() << q.w() << Eigen::Success << Eigen::Dynamic;
}
