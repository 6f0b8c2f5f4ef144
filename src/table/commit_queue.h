#pragma once

#include "catalog/catalog.h"
#include "table/staged_write.h"

namespace thetis {

class Storage;

// Makes one write visible, durably. Writes to a table queue up; one of them, the leader, takes the
// whole queue through one draft and one record, while the next queue gathers. Each still succeeds
// or fails by itself.
void CommitThroughQueue(Storage& storage, const StagedWrite& write, const Transaction& transaction);

}  // namespace thetis
