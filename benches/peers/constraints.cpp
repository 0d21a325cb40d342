// The problems of ../constraints.rs on Gecode. For each it prints the best time over a few tunings.
//
// build: g++ -O2 -std=c++17 constraints.cpp -lgecodeminimodel -lgecodesearch -lgecodeint -lgecodekernel -lgecodesupport
// usage: a.out [PART_OF_A_NAME]

#include <gecode/int.hh>
#include <gecode/minimodel.hh>
#include <gecode/search.hh>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

using namespace Gecode;

struct Dice {
  uint64_t state = 1;

  int below(int bound) {
    state = state * 6364136223846793005ULL + 1;
    return (state >> 33) % bound;
  }

  std::vector<int> some(std::vector<int> left, int count) {
    std::vector<int> chosen;
    while (count-- > 0) {
      auto at = left.begin() + below(left.size());
      chosen.push_back(*at);
      left.erase(at);
    }
    return chosen;
  }
};

struct Problem : Space {
  IntVarArray x;
  BoolVarArray b;
  IntPropLevel level;

  explicit Problem(IntPropLevel level) : level(level) {}
  Problem(Problem& other) : Space(other), level(other.level) {
    x.update(*this, other.x);
    b.update(*this, other.b);
  }
  Space* copy() override { return new Problem(*this); }

  void tables(int vars, int size, int count, int arity, int rows) {
    x = IntVarArray(*this, vars, 0, size - 1);
    Dice dice;
    for (int number = 0; number < count; ++number) {
      const int first = number * vars / count;
      std::vector<int> others;
      for (int step = 2; step < vars; ++step) others.push_back((first + step) % vars);
      IntVarArgs scope({x[first], x[(first + 1) % vars]});
      for (int at : dice.some(others, arity - 2)) scope << x[at];
      TupleSet allowed(arity);
      IntArgs row(arity);
      for (int r = 0; r < rows; ++r) {
        for (int& cell : row) cell = dice.below(size);
        allowed.add(row);
      }
      allowed.finalize();
      extensional(*this, scope, allowed);
    }
  }

  void cube_roots_of_identity(int size) {
    x = IntVarArray(*this, size, 0, size - 1);
    distinct(*this, x, level);
    for (int start = 0; start < size; ++start) {
      IntVar twice(*this, 0, size - 1);
      element(*this, x, x[start], twice, level);
      element(*this, x, twice, start, level);
    }
  }

  void magic_sequence(int length) {
    x = IntVarArray(*this, length, 0, length - 1);
    for (int value = 0; value < length; ++value) count(*this, x, value, IRT_EQ, x[value]);
    linear(*this, x, IRT_EQ, length);
    linear(*this, IntArgs::create(length, 0), x, IRT_EQ, length);
  }

  void nonogram(int side, int percent_filled) {
    b = BoolVarArray(*this, side * side, 0, 1);
    Dice dice;
    std::vector<int> picture(side * side);
    for (int& cell : picture) cell = dice.below(100) < percent_filled;
    for (int line = 0; line < 2 * side; ++line) {
      BoolVarArgs cells;
      std::vector<int> pattern{0};
      for (int at = 0; at < side; ++at) {
        const int cell = line % 2 ? at * side + line / 2 : line / 2 * side + at;
        cells << b[cell];
        if (picture[cell] || pattern.back()) pattern.push_back(picture[cell]);
      }
      if (pattern.back()) pattern.push_back(0);
      const int states = pattern.size();
      std::vector<DFA::Transition> moves;
      for (int at = 0; at < states; ++at) {
        if (at + 1 < states) moves.push_back({at, pattern[at + 1], at + 1});
        if (!pattern[at]) moves.push_back({at, 0, at});
      }
      moves.push_back({-1, 0, 0});
      int accepting[] = {states - 1, states - 2, -1};
      extensional(*this, cells, DFA(0, moves.data(), accepting, false));
    }
  }

  void knights_tours(int side) {
    x = IntVarArray(*this, side * side);
    for (int from = 0; from < x.size(); ++from) {
      IntArgs moves;
      for (int to = std::max(0, from - 3 * side); to < std::min(x.size(), from + 3 * side); ++to)
        if (std::abs((from / side - to / side) * (from % side - to % side)) == 2) moves << to;
      x[from] = IntVar(*this, IntSet(moves));
    }
    circuit(*this, x, level);
  }

  void clauses(int vars, int length, int count) {
    b = BoolVarArray(*this, vars, 0, 1);
    std::vector<int> all(vars);
    std::iota(all.begin(), all.end(), 0);
    for (Dice dice; count-- > 0;) {
      BoolVarArgs sides[2];
      for (int at : dice.some(all, length)) sides[dice.below(2)] << b[at];
      clause(*this, BOT_OR, sides[1], sides[0], 1);
    }
  }

  void one_machine(int tasks) {
    auto length = [](int task) { return 2 + task % 5; };
    int end = 3;
    for (int task = 0; task < tasks; ++task) end += length(task);
    x = IntVarArray(*this, tasks);
    BoolVarArgs orders;
    for (int second = 0; second < tasks; ++second) {
      x[second] = IntVar(*this, 0, end - length(second));
      for (int first = 0; first < second; ++first) {
        BoolVar in_order(*this, 0, 1);
        const IntVarArgs pair({x[first], x[second]});
        linear(*this, IntArgs({1, -1}), pair, IRT_LQ, -length(first), imp(in_order));
        linear(*this, IntArgs({-1, 1}), pair, IRT_LQ, -length(second), imp(expr(*this, !in_order)));
        orders << in_order;
      }
    }
    b = BoolVarArray(*this, orders);
  }

  void all_intervals(int length) {
    x = IntVarArray(*this, length, 0, length - 1);
    IntVarArgs gaps;
    for (int at = 1; at < length; ++at) gaps << expr(*this, abs(x[at] - x[at - 1]), level);
    distinct(*this, x, level);
    distinct(*this, gaps, level);
  }
};

struct Workload {
  const char* name;
  std::function<void(Problem&)> post;
  long long limit = -1;
};

const Workload WORKLOADS[] = {
    {"table/small", [](Problem& p) { p.tables(24, 6, 24, 4, 360); }},
    {"table/large", [](Problem& p) { p.tables(16, 12, 8, 6, 20000); }},
    {"element/small", [](Problem& p) { p.cube_roots_of_identity(10); }},
    {"element/large", [](Problem& p) { p.cube_roots_of_identity(150); }, 2000},
    {"occurrences/small", [](Problem& p) { p.magic_sequence(30); }},
    {"occurrences/large", [](Problem& p) { p.magic_sequence(200); }},
    {"regular/small", [](Problem& p) { p.nonogram(20, 45); }, 1000},
    {"regular/large", [](Problem& p) { p.nonogram(60, 62); }, 1000},
    {"circuit/small", [](Problem& p) { p.knights_tours(6); }},
    {"circuit/large", [](Problem& p) { p.knights_tours(30); }, 1},
    {"clause/small", [](Problem& p) { p.clauses(100, 3, 430); }},
    {"clause/large", [](Problem& p) { p.clauses(40, 5, 860); }},
    {"only_if/small", [](Problem& p) { p.one_machine(6); }},
    {"only_if/large", [](Problem& p) { p.one_machine(40); }, 1000},
    {"map2/small", [](Problem& p) { p.all_intervals(9); }},
    {"map2/large", [](Problem& p) { p.all_intervals(11); }},
};

int main(int argc, char** argv) {
  for (const auto& [name, post, limit] : WORKLOADS) {
    if (argc > 1 && std::string(name).find(argv[1]) == std::string::npos) continue;
    // A tuning is given up once it is slower than the best so far.
    double best = 2000;
    std::string outcome = "stopped";
    for (int tuning = 0; tuning < 4; ++tuning) {
      const bool strong = tuning & 1, by_failures = tuning & 2;
      const auto start = std::chrono::steady_clock::now();
      Search::TimeStop stop(best + 1);
      Problem root(strong ? IPL_DOM : IPL_VAL);
      post(root);
      branch(root, root.b, by_failures ? BOOL_VAR_AFC_MAX(0.99) : BOOL_VAR_NONE(), BOOL_VAL_MIN());
      branch(root, root.x, by_failures ? INT_VAR_AFC_SIZE_MAX(0.99) : INT_VAR_SIZE_MIN(), INT_VAL_MIN());
      Search::Options options;
      options.c_d = 2;
      options.stop = &stop;
      DFS<Problem> search(&root, options);
      long long found = 0;
      while (found != limit && std::unique_ptr<Problem>(search.next())) ++found;
      const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
      if (search.stopped() || time.count() > best) continue;
      best = time.count();
      outcome = std::to_string(found) + " solutions, " + std::to_string(search.statistics().node) + " nodes, " +
                (strong ? "dom" : "val") + (by_failures ? " afc" : " size");
    }
    std::printf("%-20s %9.3f ms  %s\n", name, best, outcome.c_str());
    std::fflush(stdout);
  }
}
