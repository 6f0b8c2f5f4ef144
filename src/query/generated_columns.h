#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "query/executor/executor.h"
#include "table/generated_column.h"

namespace thetis {
class Storage;
}

namespace thetis::query {

// Gives generated columns the functions and the typing rules of queries. It must outlive what it
// has compiled.
class GeneratedColumnCompiler final : public ExpressionCompiler {
 public:
  GeneratedColumnCompiler(Storage& storage, Executor& executor)
      : storage_(storage), connection_(executor) {}

  std::shared_ptr<const GeneratedColumns> Compile(
      const std::shared_ptr<const TableSchema>& schema) override;

 private:
  Storage& storage_;
  Connection connection_;

  std::mutex mutex_;
  std::map<std::weak_ptr<const TableSchema>, std::shared_ptr<const GeneratedColumns>,
           std::owner_less<>>
      compiled_;
};

}  // namespace thetis::query
