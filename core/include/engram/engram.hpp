// The library: train, save, load and run models.
#pragma once

#include <engram/evaluate.hpp>
#include <engram/model.hpp>
