#pragma once

/// Lets structs with an ordinary cereal `serialize` function be properties, elements and RPC arguments.

#include <sheaf/core/detail/read_archive.hpp>
#include <sheaf/core/detail/write_archive.hpp>

#include <exception>
#include <new>

namespace sheaf::detail {

template <class T>
struct StructCodec {
    static void write(ValueWriter& out, const T& value) { WriteArchive{out}(value); }
    static void read(ValueReader& in, T& value) {
        FileReader* file = in.file_reader();
        try {
            if (FileStruct::Versions versions; file != nullptr)
                FileStruct::read(*file, versions, value);
            else
                ReadArchive{in}(value);
        } catch (const std::bad_alloc&) {
            // Running out of memory is not a mistake in the file. The function that opened the file reports it.
            if (file != nullptr) throw;
            in.fail("there is not enough memory for it");
        } catch (const std::exception& error) {
            in.fail(error.what());
        }
    }
};

}  // namespace sheaf::detail

CEREAL_SETUP_ARCHIVE_TRAITS(sheaf::detail::ReadArchive, sheaf::detail::WriteArchive)
