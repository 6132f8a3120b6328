#include "catch.hpp"
#include "temp_folder.hpp"

#include <sheaf/net/detail/secrets.hpp>
#include <sheaf/net/keys.hpp>

#include <filesystem>

namespace key_file_test {

using namespace sheaf;
namespace fs = std::filesystem;

TEST_CASE("a saved key is private, reads back, and is never overwritten") {
    const support::TempFolder folder;
    const SecretKey key = SecretKey::generate();
    key.save(folder.path("key"));
#ifdef _WIN32
    // The standard library does not show access lists. Its owner can at least write it.
    CHECK((fs::status(folder.path("key")).permissions() & fs::perms::owner_write) != fs::perms::none);
#else
    CHECK(fs::status(folder.path("key")).permissions() == fs::perms(0600));
#endif
    CHECK_THROWS_WITH(SecretKey::generate().save(folder.path("key")), ContainsSubstring("File exists"));
    CHECK(SecretKey::load(folder.path("key")).public_key() == key.public_key());
}

TEST_CASE("a key file that others can read or change is refused", "[linux]") {
    const support::TempFolder folder;
    SecretKey::generate().save(folder.path("key"));
    for (const int mode : {0604, 0602, 0620}) {
        fs::permissions(folder.path("key"), fs::perms(mode));
        CHECK_THROWS_WITH(SecretKey::load(folder.path("key")), ContainsSubstring("chmod 600"));
    }
    fs::permissions(folder.path("key"), fs::perms(0440));
    CHECK_NOTHROW(SecretKey::load(folder.path("key")));
}

TEST_CASE("a key file that Windows saved is read, or its encoding is named") {
    const support::TempFolder folder;
    const SecretKey key = SecretKey::generate();
    key.save(folder.path("key"));
    folder.write("key", "\xef\xbb\xbf" + folder.read("key") + "\r\n");
    CHECK(SecretKey::load(folder.path("key")).public_key() == key.public_key());
    folder.write("key", std::string_view("\xff\xfes\0h\0", 6));
    CHECK_THROWS_WITH(SecretKey::load(folder.path("key")), ContainsSubstring("is UTF-16; save it as UTF-8"));
}

TEST_CASE("a secret key and a public key are never taken for each other") {
    const support::TempFolder folder;
    const SecretKey key = SecretKey::generate();
    key.save(folder.path("key"));
    const std::string secret = folder.read("key");
    const std::string shown = key.public_key().text();
    CHECK(PublicKey::parse(shown) == key.public_key());
    CHECK(SecretKey::parse(secret).value().public_key() == key.public_key());
    for (const std::string& text :
         {secret, shown + "0", shown.substr(1), "g" + shown.substr(1), std::string(64, '0')}) {
        CHECK(!PublicKey::parse(text));
    }
    for (const std::string& text : {shown, secret + "0", secret.substr(0, 60), std::string()}) {
        CHECK(!SecretKey::parse(text));
    }
}

TEST_CASE("a file without a key is explained, and a secret in the place of its name is not repeated") {
    const support::TempFolder folder;
    CHECK_THROWS_WITH(SecretKey::load(folder.path("none")), ContainsSubstring("none: No such file or directory"));
#ifdef __linux__
    CHECK_THROWS_WITH(SecretKey::load(folder.root()), ContainsSubstring("Is a directory"));
    CHECK_THROWS_WITH(SecretKey::load("/dev/zero"), ContainsSubstring("holds no secret key"));
#endif
    CHECK_THROWS_WITH(SecretKey::load("sheaf-secret-" + std::string(64, 'a')),
                      "cannot read the key file sheaf-secret-...: No such file or directory");
    CHECK(detail::without_secrets("sheaf-secret-eu1.key") == "sheaf-secret-eu1.key");
}

}  // namespace key_file_test
