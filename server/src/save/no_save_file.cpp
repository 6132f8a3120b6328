#include <sheaf/core/base/log.hpp>
#include <sheaf/server/detail/save_file.hpp>

namespace sheaf {
namespace {

Error no_sqlite(const std::string& file) {
    return {printable("cannot open the save " + file + ": this Sheaf was built without SQLite (SHEAF_WITH_SQLITE)")};
}

}  // namespace

Result<std::shared_ptr<SaveStore>> open_save_file(const std::string& file) {
    return no_sqlite(file);
}

Result<std::vector<SaveRecord>> detail::read_save_file(const std::string& file) {
    return no_sqlite(file);
}

}  // namespace sheaf
