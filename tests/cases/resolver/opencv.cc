#include <opencv2/core.hpp>

void f(const cv::Mat& m) {
  KNOWN << m.rows << m.cols << m.dims << m.data << m.type() << m.depth() << m.channels() << m.total() << m.elemSize() << m.empty()
        << m.isContinuous() << CV_8U << CV_8S << CV_16U << CV_16S << CV_32S << CV_32F << CV_64F << CV_8UC1 << CV_8UC2 << CV_8UC3 << CV_8UC4
        << CV_16UC1 << CV_16UC3 << CV_32SC1 << CV_32FC1 << CV_32FC2 << CV_32FC3 << CV_32FC4 << CV_64FC1;
}
