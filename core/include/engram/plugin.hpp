// The whole plugin SDK. Each of these headers opens with what its kind of plugin provides.
#pragma once

#include <engram/loader.hpp>
#include <engram/memory.hpp>
#include <engram/transform.hpp>
#include <engram/writer.hpp>
