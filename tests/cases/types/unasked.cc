// The old checks printed none of these values, and printing them would crash or never end.
#include <glog/logging.h>

#include <sstream>

enum class Suit { kHearts, kSpades, kCount };
const char* NameOf(Suit suit) { CHECK(suit < Suit::kCount); return suit == Suit::kHearts ? "hearts" : "spades"; }
std::ostream& operator<<(std::ostream& out, Suit suit) { CHECK(suit != Suit::kSpades); return out << NameOf(suit); }
void t_inside_its_own_printer(int k) { std::ostringstream text; text << static_cast<Suit>(k); }

struct Node { int value; };
std::ostream& operator<<(std::ostream& out, const Node* node) { return out << node->value; }
void t_printer_of_null(int k) { Node node{1}, *wanted = &node; Node* found = k ? &node : nullptr; CHECK(found == wanted); }
