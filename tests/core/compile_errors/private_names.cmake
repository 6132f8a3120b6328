# Fails if a class that games derive from has a member which a subclass cannot use, unless its name starts with
# "sheaf_" or "Sheaf". Such a member would hide a game's own type or function of that name.
#
# C++ cannot list a class's members, so every word in the classes' headers is tried. A word names a member if it is
# ambiguous in a class that also inherits it from another base.

cmake_minimum_required(VERSION 3.25)

file(GLOB_RECURSE headers "${HEADERS}/*.hpp")
set(classes Object Manager<sheaf::GameSubsystem> ManagerActor<sheaf::GameSubsystem>)
set(source "#include <string_view>\n")
foreach(header IN LISTS headers)
    file(READ "${header}" text)
    string(REGEX REPLACE "SHEAF_CORE_API |#include <sheaf/core/export.hpp>" "" text "${text}")
    if(NOT text MATCHES "SHEAF_CLASS|CollectionOwner|class Object {")
        continue()
    endif()
    string(APPEND source "#include \"${header}\"\n")
    string(REGEX REPLACE "//[^\n]*|\"[^\"\n]*\"" "" text "${text}")
    string(REGEX MATCHALL "[A-Za-z_][A-Za-z0-9_]*" found "${text}")
    list(APPEND words ${found})
    string(REGEX MATCHALL "class [A-Za-z]+ : [^{;]*{[ \n]*SHEAF_CLASS" found "${text}")
    list(TRANSFORM found REPLACE "class ([A-Za-z]+) .*" "\\1")
    list(APPEND classes ${found})
endforeach()
if(NOT "Actor" IN_LIST classes)
    message(FATAL_ERROR "The classes in ${HEADERS} were not recognised")
endif()

list(REMOVE_DUPLICATES words)
list(FILTER words EXCLUDE REGEX "^(sheaf_|Sheaf|SHEAF_|__)")
list(REMOVE_ITEM words
    alignas alignof and auto bool break case catch char class concept const const_cast consteval constexpr constinit
    continue decltype default delete do double dynamic_cast else enum explicit extern false float for friend if inline
    int long mutable namespace new noexcept not nullptr operator or private protected public reinterpret_cast requires
    return short signed sizeof static static_assert static_cast struct switch template this thread_local throw true try
    typedef typeid typename union unsigned using virtual void volatile while)

list(JOIN words ", " members)
string(APPEND source "
struct EveryWord { int ${members}; };
template <class Base> struct WithEveryWord : Base, EveryWord {};
template <class T> constexpr bool is_in_detail() {
    return std::string_view(__PRETTY_FUNCTION__).find(\"= sheaf::detail::\") != std::string_view::npos;
}
")
foreach(word IN LISTS words)
    if(word MATCHES "^[A-Z]")
        set(use "static_assert(!is_in_detail<typename Base_::${word}>(), \"${word} would hide a game's name\");")
    else()
        set(use "using Base_::${word};")
    endif()
    # A class's own name, and that of a class template, cannot be used as a member type.
    if(word IN_LIST classes OR word MATCHES "^(Manager|ManagerActor|CollectionOwner)$")
        continue()
    endif()
    string(APPEND source "
template <class Base_, class Both_> struct Use_${word} : Base_ { ${use} };
template <class Base_, class Both_> requires requires { &Both_::${word}; } struct Use_${word}<Base_, Both_> {};")
    string(APPEND uses " + sizeof(Use_${word}<Base_, WithEveryWord<Base_>>)")
endforeach()
string(APPEND source "\ntemplate <class Base_> constexpr auto use_all = 0${uses};\n")
foreach(class IN LISTS classes)
    string(APPEND source "static_assert(use_all<sheaf::${class}> > 0);\n")
endforeach()
file(WRITE "${SOURCE}" "${source}")

list(FILTER INCLUDES EXCLUDE REGEX "^(/usr/include)?$")
list(TRANSFORM INCLUDES PREPEND -I)
separate_arguments(FLAGS NATIVE_COMMAND "${FLAGS}")
execute_process(COMMAND "${COMPILER}" ${FLAGS} -std=c++20 -fsyntax-only -w ${INCLUDES} "${SOURCE}"
    RESULT_VARIABLE failed ERROR_VARIABLE output)
if(failed)
    string(REGEX MATCHALL "error: [^\n]*" errors "${output}")
    list(REMOVE_DUPLICATES errors)
    list(JOIN errors "\n" errors)
    message(FATAL_ERROR "Start these private names with sheaf_ or Sheaf:\n${errors}")
endif()
