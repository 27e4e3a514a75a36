cmake_minimum_required(VERSION 3.25)
project(primes LANGUAGES CXX CUDA)

find_package(inkvis REQUIRED COMPONENTS compaction)
add_executable(primes primes.cu)
target_link_libraries(primes PRIVATE inkvis::compaction)
