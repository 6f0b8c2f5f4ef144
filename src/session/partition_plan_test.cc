#include "session/partition_plan.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "session/properties.h"
#include "table/partition_key.h"
#include "types/datetime.h"

namespace thetis {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

std::chrono::sys_seconds At(std::string_view time) {
  return std::chrono::sys_seconds(
      std::chrono::seconds(ParseMoment(time)->micros / kMicrosPerSecond));
}

// A table on one DATETIME, which plans are carried out on in memory.
class PartitionPlanTest : public testing::Test {
 protected:
  PartitionPlanTest() {
    schema_->columns = {{.name = "at", .type = {.id = TypeId::kDateTime}}};
    schema_->partitioning = {.kind = Partitioning::Kind::kRange, .columns = {0}};
  }

  void SetRule(Properties rule) {
    rule.insert({{"time_unit", "DAY"}, {"end", "1"}, {"prefix", "p"}});
    schema_->properties.clear();
    for (const auto& [key, value] : rule) schema_->properties["dynamic_partition." + key] = value;
  }

  void Add(std::string name, PartitionBounds bounds) {
    InsertInOrder(std::make_shared<Partition>(0, std::move(name),
                                              std::make_shared<PartitionBounds>(std::move(bounds))),
                  table_.partitions);
  }

  void Add(std::string name, std::string_view low, std::string_view high) {
    const ColumnSchema& column = schema_->columns.front();
    Add(std::move(name), {.low = {ParseBound(low, column)}, .high = {ParseBound(high, column)}});
  }

  // Returns the names of the partitions afterwards.
  std::vector<std::string> Advance(std::string_view now) {
    const PartitionPlan plan = PlanPartitions(table_, At(now));
    for (const PartitionPtr& partition : plan.expired) std::erase(table_.partitions, partition);
    for (const PartitionSpec& spec : plan.missing) Add(spec.name, spec.bounds);
    EXPECT_TRUE(PlanPartitions(table_, At(now)).empty());
    std::vector<std::string> names;
    names.reserve(table_.partitions.size());
    for (const PartitionPtr& partition : table_.partitions) names.push_back(partition->name);
    return names;
  }

  std::string FirstRange() const { return DescribeRange(*table_.partitions[0]->bounds, *schema_); }

  std::shared_ptr<TableSchema> schema_ = std::make_shared<TableSchema>();
  Table table_{.name = "t", .schema = schema_};
};

TEST_F(PartitionPlanTest, TheWindowRollsAtMidnight) {
  SetRule({{"start", "-1"}});
  EXPECT_THAT(Advance("2028-02-28 23:59:59"), ElementsAre("p20280228", "p20280229"));
  EXPECT_THAT(Advance("2028-02-29"), ElementsAre("p20280228", "p20280229", "p20280301"));
  EXPECT_THAT(Advance("2028-03-01"), ElementsAre("p20280229", "p20280301", "p20280302"));
}

TEST_F(PartitionPlanTest, WithoutAStartNothingExpires) {
  SetRule({{"time_unit", "year"}, {"end", "0"}});
  Advance("2020-06-01");
  EXPECT_THAT(Advance("2026-06-01"), ElementsAre("p2020", "p2026"));
}

TEST_F(PartitionPlanTest, HistoryReachesBackToTheNearerLimit) {
  SetRule({{"start", "-5"}, {"create_history_partition", "true"}, {"history_partition_num", "1"}});
  EXPECT_THAT(Advance("2026-01-01"), ElementsAre("p20251231", "p20260101", "p20260102"));
  SetRule({{"start", "-2"}, {"create_history_partition", "true"}, {"history_partition_num", "9"}});
  EXPECT_THAT(Advance("2026-01-01"),
              ElementsAre("p20251230", "p20251231", "p20260101", "p20260102"));
}

TEST_F(PartitionPlanTest, WeeksStartOnTheGivenDay) {
  SetRule({{"time_unit", "WEEK"}});
  EXPECT_THAT(Advance("2020-01-01"), ElementsAre("p2019_53", "p2020_02"));
  table_.partitions.clear();
  SetRule({{"time_unit", "WEEK"}, {"start_day_of_week", "3"}});
  Advance("2020-05-25");
  EXPECT_EQ(FirstRange(), "[('2020-05-20 00:00:00'), ('2020-05-27 00:00:00'))");
}

TEST_F(PartitionPlanTest, MonthsStartOnTheGivenDay) {
  SetRule({{"time_unit", "MONTH"}, {"start_day_of_month", "28"}});
  EXPECT_THAT(Advance("2026-01-27"), ElementsAre("p202512", "p202601"));
  EXPECT_EQ(FirstRange(), "[('2025-12-28 00:00:00'), ('2026-01-28 00:00:00'))");
}

TEST_F(PartitionPlanTest, TheZoneDecidesWhichPeriodItIs) {
  for (const auto& [zone, name] : {std::pair{"Asia/Shanghai", "p2026070204"},
                                   {"America/New_York", "p2026070116"},
                                   {"-03:30", "p2026070116"}}) {
    table_.partitions.clear();
    SetRule({{"time_unit", "HOUR"}, {"end", "0"}, {"time_zone", zone}});
    EXPECT_THAT(Advance("2026-07-01 20:00:00"), ElementsAre(name)) << zone;
  }
}

TEST_F(PartitionPlanTest, ReservedPeriodsIncludeTheirLastDay) {
  SetRule({{"start", "-1"},
           {"end", "4"},
           {"reserved_history_periods", "[2026-01-02,2026-01-03], [2026-01-05,2026-01-05]"}});
  Advance("2026-01-01");
  const std::vector<std::string> names = Advance("2026-06-01");
  EXPECT_THAT(std::span(names).first(4),
              ElementsAre("p20260102", "p20260103", "p20260105", "p20260601"));
}

TEST_F(PartitionPlanTest, OnlyAPartlyCoveredPeriodIsAnObstacle) {
  SetRule({{"end", "2"}});
  Add("manual", "2025-12-01", "2026-01-02 12:00:00");
  EXPECT_THAT(Advance("2026-01-01"), ElementsAre("manual", "p20260103"));
  EXPECT_THAT(PlanPartitions(table_, At("2026-01-01")).obstacle, HasSubstr("'p20260102'"));
  Add("rest", "2026-01-02 12:00:00", "2026-01-03");
  EXPECT_THAT(PlanPartitions(table_, At("2026-01-01")).obstacle, IsEmpty());
}

TEST_F(PartitionPlanTest, ADisabledRuleDoesNothing) {
  SetRule({{"enable", "false"}, {"start", "-1"}});
  Add("old", "2001-01-01", "2001-01-02");
  EXPECT_THAT(Advance("2026-01-01"), ElementsAre("old"));
}

TEST_F(PartitionPlanTest, RetentionCountsOnlyPartitionsThatHaveEnded) {
  schema_->partitioning.auto_unit = "day";
  schema_->properties["partition.retention_count"] = "1";
  Add("a", "2026-01-01", "2026-01-02");
  Add("b", "2026-01-05", "2026-01-06");
  Add("c", "2026-01-09", "2026-01-10");
  EXPECT_THAT(Advance("2026-01-05 23:59:59"), ElementsAre("a", "b", "c"));
  EXPECT_THAT(Advance("2026-01-06"), ElementsAre("b", "c"));
}

TEST_F(PartitionPlanTest, AWrongPropertyIsNamed) {
  for (const auto& [key, value] : Properties{{"buckets", "0"},
                                             {"colour", "red"},
                                             {"create_history_partition", "true"},
                                             {"end", "2000000000"},
                                             {"prefix", ""},
                                             {"reserved_history_periods", "[2026-01-01]"},
                                             {"start", "1"},
                                             {"start_day_of_month", "29"},
                                             {"start_day_of_week", "0"},
                                             {"time_unit", "MINUTE"},
                                             {"time_zone", "Mars/Olympus"}}) {
    SetRule({{key, value}});
    EXPECT_THAT([&] { Advance("2026-01-01"); },
                ThrowsMessage<Error>(HasSubstr("dynamic_partition." + key)));
  }
}

}  // namespace
}  // namespace thetis
