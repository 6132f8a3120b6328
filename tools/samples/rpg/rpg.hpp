#pragma once

#include "admin.hpp"
#include "chest.hpp"
#include "dungeon.hpp"
#include "party.hpp"
#include "shop.hpp"
#include "trade.hpp"

SHEAF_DECLARE_MODULE(rpg);
