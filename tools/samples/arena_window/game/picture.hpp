#pragma once

#include "screen/picture.hpp"

namespace arena::play {

using namespace screen;

}  // namespace arena::play
