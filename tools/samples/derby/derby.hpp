#pragma once

#include "bot.hpp"
#include "physics.hpp"

SHEAF_DECLARE_MODULE(derby);
