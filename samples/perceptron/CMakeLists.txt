cmake_minimum_required(VERSION 3.22)
project(perceptron CXX)
find_package(engram REQUIRED)
engram_add_plugin(perceptron SOURCES perceptron.cpp)
