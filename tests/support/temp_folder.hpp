#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <string_view>

namespace support {

/// A temporary folder that is removed with this object.
class TempFolder {
public:
    TempFolder() {
        const std::filesystem::path parent = std::filesystem::temp_directory_path();
        do {
            root_ = (parent / ("sheaf-test-" + std::to_string(std::random_device()()))).generic_string();
        } while (!std::filesystem::create_directory(root_));
    }
    TempFolder(const TempFolder&) = delete;
    TempFolder& operator=(const TempFolder&) = delete;
    ~TempFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(root_, ignored);
    }

    const std::string& root() const { return root_; }
    std::string path(std::string_view name) const { return root_ + "/" + std::string(name); }

    /// Returns the file's path.
    std::string write(std::string_view name, std::string_view content) const {
        std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
        std::ofstream(path(name), std::ios::binary) << content;
        return path(name);
    }
    std::string read(std::string_view name) const {
        std::ostringstream content;
        content << std::ifstream(path(name), std::ios::binary).rdbuf();
        return content.str();
    }

private:
    std::string root_;
};

}  // namespace support
