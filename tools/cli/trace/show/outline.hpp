#pragma once

#include "terminal.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace sheaf::trace {

/// Lines that hang under one another, drawn with branches.
class Outline {
public:
    using Node = std::size_t;
    /// The line that was printed just before.
    static constexpr Node root = 0;

    Outline() : lines_(1) {}

    /// Past 32 levels a line becomes its parent's sibling, so that the output cannot grow quadratically with the input.
    Node add(Node parent, std::string text);
    void print(Terminal& terminal) const { print_children(terminal, root, "  "); }

private:
    struct Line {
        std::string text;
        Node parent = root;
        std::size_t depth = 0;
        std::vector<Node> children;
    };

    void print_children(Terminal& terminal, Node parent, const std::string& margin) const;

    std::vector<Line> lines_;
};

}  // namespace sheaf::trace
