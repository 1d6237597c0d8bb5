# make -C tests/standin puts the stand-in driver in build/standin. Use it with LD_LIBRARY_PATH.
TARGET := ../../build/standin/libcuda.so
CXXFLAGS := -std=c++20 -O3 -march=native -ffp-contract=off -fno-strict-aliasing -fwrapv -fno-math-errno -fcf-protection=none \
	-fPIC -fvisibility=hidden -Wall -Wextra -Werror -Wno-unknown-pragmas

$(TARGET): $(wildcard *.cpp *.h ../../kernels/*.cu ../../kernels/*.cuh) Makefile
	mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) $(CHECKS) -shared -Wl,-z,nodelete -o $@ driver.cpp kernels.cpp
	ln -sf libcuda.so $@.1
