#include "item.hpp"

#include <sheaf/sheaf.hpp>

SHEAF_MODULE(market_winter, module) {
    module.table<market::Item>("furs");
}
