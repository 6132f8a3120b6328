#include "content/shared_library.hpp"

#include <sheaf/core/detail/bundled_module.hpp>

#include <dlfcn.h>
#include <link.h>

#include <cstring>
#include <fstream>

namespace sheaf::detail {

std::string library_file_name(std::string_view name) {
    return "lib" + std::string(name) + ".so";
}

Result<void> check_library_file(const std::filesystem::path& file) {
    std::ifstream in(file, std::ios::binary);
    if (!in) return Error{"it cannot be read"};
    ElfW(Ehdr) header{};
    in.read(reinterpret_cast<char*>(&header), sizeof header);
    if (!in || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return Error{"it is not a shared library"};

    // `dlopen` maps a truncated file without an error, and the first access to the missing part raises SIGBUS.
    const auto size = static_cast<std::uint64_t>(in.seekg(0, std::ios::end).tellg());
    if (header.e_shoff > size || std::uint64_t{header.e_shnum} * header.e_shentsize > size - header.e_shoff) {
        return Error{"it is cut short"};
    }
    return {};
}

#ifdef SHEAF_IS_STATIC

bool can_load_module_files() {
    return false;
}

Result<void*> load_library_symbol(const std::filesystem::path& /*file*/, const char* /*symbol*/) {
    return Error{"this program is linked statically"};
}

// For an address in the program itself `dladdr` gives argv[0], which need not be a path.
std::filesystem::path library_holding(const void* /*address*/) {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

#else

bool can_load_module_files() {
    return true;
}

Result<void*> load_library_symbol(const std::filesystem::path& file, const char* symbol) {
    void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (library == nullptr) return Error{dlerror()};
    void* address = dlsym(library, symbol);
    dlclose(library);
    if (address == nullptr) return Error{std::string("it does not export ") + symbol};
    return address;
}

std::filesystem::path library_holding(const void* address) {
    Dl_info info{};
    if (dladdr(address, &info) == 0 || info.dli_fname == nullptr) return {};
    std::error_code ignored;
    return std::filesystem::weakly_canonical(info.dli_fname, ignored);
}

#endif

}  // namespace sheaf::detail
