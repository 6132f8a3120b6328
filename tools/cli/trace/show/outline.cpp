#include "show/outline.hpp"

#include <utility>

namespace sheaf::trace {

Outline::Node Outline::add(Node parent, std::string text) {
    constexpr std::size_t max_depth = 32;
    if (lines_[parent].depth == max_depth) parent = lines_[parent].parent;
    lines_.push_back({.text = std::move(text), .parent = parent, .depth = lines_[parent].depth + 1});
    lines_[parent].children.push_back(lines_.size() - 1);
    return lines_.size() - 1;
}

void Outline::print_children(Terminal& terminal, Node parent, const std::string& margin) const {
    const std::vector<Node>& children = lines_[parent].children;
    for (const Node child : children) {
        const bool is_last = child == children.back();
        terminal.print(terminal.tinted(Tint::faint, margin + (is_last ? "└─ " : "├─ ")) + lines_[child].text);
        print_children(terminal, child, margin + (is_last ? "   " : "│  "));
    }
}

}  // namespace sheaf::trace
