#include "declarations.h"

void Two() { PADDLE_ENFORCE_EQ(count, true, error); }
void Negative(int size) { PADDLE_ENFORCE_GE(size, 1UL, error); }
void Sliced() { PADDLE_ENFORCE_EQ(shape, Shape(), error); }  // A square has four corners.
void Dangling() { PADDLE_ENFORCE_EQ(Strip(Line()), std::string(39, 'x'), error); }
struct Closer {
  ~Closer() { PADDLE_THROW(error); }
};

int main(int, char** argv) {
  try {
    switch (atoi(argv[1])) {
      case 0: Two(); break;
      case 1: Negative(-1); break;
      case 2: Sliced(); break;
      case 3: Dangling(); break;
      case 4: Closer();
    }
    std::cout << "passed" << std::flush;
  } catch (...) {
    std::cout << "threw" << std::flush;
  }
}
