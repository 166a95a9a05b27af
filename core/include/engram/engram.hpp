// The library: train, save, load and run models.
#pragma once

#include <engram/model.hpp>
