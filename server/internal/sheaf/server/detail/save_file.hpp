#pragma once

#include <sheaf/server/save_store.hpp>

#include <string>
#include <vector>

namespace sheaf::detail {

/// Every record of one whole save, by id. A server may have the file open meanwhile. An error names the file.
SHEAF_SERVER_API Result<std::vector<SaveRecord>> read_save_file(const std::string& file);

}  // namespace sheaf::detail
