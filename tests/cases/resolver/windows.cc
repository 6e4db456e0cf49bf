#include <windows.h>

void f(HANDLE file, HRESULT result, DWORD size, BOOL done, ULONG_PTR key, LARGE_INTEGER* large, MEMORYSTATUSEX* memory,
       __int64 wide, unsigned __int64 count) {
  KNOWN << wide << count << file << result << size << done << key << SUCCEEDED(result) << FAILED(result) << S_OK << INVALID_HANDLE_VALUE
        << WAIT_OBJECT_0 << INVALID_FILE_ATTRIBUTES << ::GetLastError() << WaitForSingleObject(file, size) << CloseHandle(file)
        << ReadFile(file, 0, size, 0, 0) << GetFileSizeEx(file, large) << UnmapViewOfFile(file) << GlobalMemoryStatusEx(memory)
        << CreateFileMappingA(file, 0, 0, 0, 0, 0) << MapViewOfFile(file, 0, 0, 0, 0) << PostQueuedCompletionStatus(file, 0, key, 0);
}
