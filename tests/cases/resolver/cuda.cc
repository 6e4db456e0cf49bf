#include <cuda_runtime.h>

void f(cudaError_t status, cudaStream_t stream, cudaEvent_t event, void* data, int device, size_t size) {
  KNOWN << status << cudaSuccess << cudaErrorNotReady << cudaGetErrorString(status) << cudaGetLastError()
        << cudaSetDevice(device) << cudaGetDevice(&device) << cudaMalloc(&data, size) << cudaFree(data)
        << cudaMemcpy(data, data, size, cudaMemcpyDefault) << cudaMemsetAsync(data, 0, size, stream)
        << cudaStreamSynchronize(stream) << cudaEventRecord(event, stream) << cudaMemGetInfo(&size, &size);
}
