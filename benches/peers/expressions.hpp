// The statements that build expressions, conditions and intervals, and the constraints on those, for gecode.cpp.

#pragma once

#include <gecode/int.hh>
#include <gecode/minimodel.hh>

#include <optional>
#include <string>
#include <utility>
#include <vector>

using namespace Gecode;

// Each kind is numbered from 0 in order of appearance.
class Expressions {
 public:
  Expressions(Space& home, IntVarArgs& vars, IntPropLevel level) : home(home), vars(vars), level(level) {}

  // Records or posts a statement, and returns whether it is one of these.
  bool post(const std::string& word, const std::vector<int>& n) {
    if (word == "range") {
      vars << IntVar(home, n[0], n[1]);
    } else if (word == "require") {
      rel(home, conditions[n[0]], level);
    } else if (word == "exactly_one" || word == "at_most_one") {
      BoolVarArgs truths;
      for (int condition : n) truths << expr(home, conditions[condition], level);
      linear(home, truths, word == "exactly_one" ? IRT_EQ : IRT_LQ, 1);
    } else if (word == "interval") {
      const IntVar duration = n[2] < 0 ? IntVar(home, n[1], n[1]) : vars[n[2]];
      intervals.push_back({vars[n[0]], duration, n[3] < 0 ? BoolVar(home, 1, 1) : expr(home, conditions[n[3]])});
    } else if (word == "no_overlap") {
      Tasks t = collect_tasks(n, 0, 1);
      t.has_fixed_durations() ? unary(home, t.starts, t.list_durations(), t.presences, level)
                              : unary(home, t.starts, t.durations, build_ends(t), t.presences, level);
    } else if (word == "cumulative") {
      Tasks t = collect_tasks(n, 1, 2);
      IntArgs demands;
      for (size_t i = 2; i < n.size(); i += 2) demands << n[i];
      t.has_fixed_durations()
          ? cumulative(home, n[0], t.starts, t.list_durations(), demands, t.presences, level)
          : cumulative(home, n[0], t.starts, t.durations, build_ends(t), demands, t.presences, level);
    } else if (word == "no_overlap_2d") {
      post_rectangles(collect_tasks(n, 0, 2), collect_tasks(n, 1, 2));
    } else if (auto condition = build_condition(word, n)) {
      conditions.push_back(*condition);
    } else if (auto value = build_value(word, n)) {
      const bool is_leaf = word == "variable" || word == "constant" || word == "indicator";
      sums.push_back({*value, is_leaf ? std::nullopt : require_defined(std::exchange(divisor_check, {}), n)});
    } else {
      return false;
    }
    return true;
  }

 private:
  struct Sum {
    LinIntExpr value;
    // Empty if it cannot divide by zero.
    std::optional<BoolExpr> is_defined;
  };

  struct Interval {
    IntVar start, duration;
    BoolVar presence;
  };

  struct Tasks {
    IntVarArgs starts, durations;
    BoolVarArgs presences;

    bool has_fixed_durations() const { return durations.assigned(); }

    IntArgs list_durations() const {
      IntArgs values;
      for (const IntVar& duration : durations) values << duration.val();
      return values;
    }
  };

  Space& home;
  IntVarArgs& vars;
  IntPropLevel level;
  std::vector<Sum> sums;
  std::vector<BoolExpr> conditions;
  std::vector<Interval> intervals;
  // Set by `build_divisor` for the statement that is being read.
  std::optional<BoolExpr> divisor_check;

  std::optional<BoolExpr> require_defined(std::optional<BoolExpr> condition, const std::vector<int>& operands) {
    for (int operand : operands) {
      if (const auto& is_defined = sums[operand].is_defined) {
        condition = condition ? *condition && *is_defined : *is_defined;
      }
    }
    return condition;
  }

  // Gecode removes 0 from a divisor, where arcwise makes the comparison false. So 1 stands in for it.
  IntVar build_divisor(int sum) {
    const IntVar divisor = expr(home, sums[sum].value, level);
    if (!divisor.in(0)) return divisor;
    divisor_check = divisor != 0;
    return expr(home, divisor + expr(home, divisor == 0));
  }

  std::optional<LinIntExpr> build_value(const std::string& word, const std::vector<int>& n) {
    const auto get = [&](int index) { return sums[n[index]].value; };
    if (word == "variable") return LinIntExpr(vars[n[0]]);
    if (word == "constant") return LinIntExpr(n[0]);
    if (word == "add") return get(0) + get(1);
    if (word == "subtract") return get(0) - get(1);
    if (word == "multiply") return n[0] == n[1] ? sqr(get(0)) : get(0) * get(1);
    if (word == "divide") return get(0) / build_divisor(n[1]);
    if (word == "remainder") return get(0) % build_divisor(n[1]);
    if (word == "absolute") return abs(get(0));
    if (word == "indicator") return LinIntExpr(expr(home, conditions[n[0]], level));
    if (word != "minimum" && word != "maximum") return std::nullopt;
    IntVarArgs operands;
    for (int sum : n) operands << expr(home, sums[sum].value, level);
    return word == "minimum" ? min(operands) : max(operands);
  }

  std::optional<BoolExpr> build_condition(const std::string& word, const std::vector<int>& n) {
    const auto get = [&](int index) { return conditions[n[index]]; };
    if (word == "equal") return require_defined(BoolExpr(sums[n[0]].value == sums[n[1]].value), n);
    if (word == "at_most") return require_defined(BoolExpr(sums[n[0]].value <= sums[n[1]].value), n);
    if (word == "member" && n.size() == 2) return BoolExpr(vars[n[0]] == n[1]);
    if (word == "member") return dom(vars[n[0]], IntSet(IntArgs(n.size() - 1, &n[1])));
    if (word == "not") return !get(0);
    if (word == "and") return get(0) && get(1);
    if (word == "or") return get(0) || get(1);
    if (word == "xor") return get(0) ^ get(1);
    if (word == "implies") return get(0) >> get(1);
    if (word == "iff") return get(0) == get(1);
    return std::nullopt;
  }

  Tasks collect_tasks(const std::vector<int>& n, size_t first, size_t step) {
    Tasks tasks;
    for (size_t i = first; i < n.size(); i += step) {
      tasks.starts << intervals[n[i]].start;
      tasks.durations << intervals[n[i]].duration;
      tasks.presences << intervals[n[i]].presence;
    }
    unshare(home, tasks.starts);
    return tasks;
  }

  IntVarArgs build_ends(const Tasks& tasks) {
    IntVarArgs ends;
    for (int i = 0; i < tasks.starts.size(); ++i) ends << expr(home, tasks.starts[i] + tasks.durations[i]);
    return ends;
  }

  void post_rectangles(const Tasks& x, const Tasks& y) {
    BoolVarArgs presences;
    for (int i = 0; i < x.starts.size(); ++i) presences << expr(home, x.presences[i] && y.presences[i]);
    if (x.has_fixed_durations() && y.has_fixed_durations()) {
      return nooverlap(home, x.starts, x.list_durations(), y.starts, y.list_durations(), presences);
    }
    nooverlap(home, x.starts, x.durations, build_ends(x), y.starts, y.durations, build_ends(y), presences);
  }
};
