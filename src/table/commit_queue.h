#pragma once

#include <functional>

#include "catalog/catalog.h"
#include "table/staged_write.h"

namespace thetis {

class Storage;

// Makes one write visible, durably. Writes that wait for a table's lock form a batch. The first
// takes the lock, and then all of them through one draft and one record, while the next batch
// gathers. Each still succeeds or fails by itself. Until its batch has the lock, `stop` is asked
// often whether to give up, with kCancelled.
void CommitThroughQueue(Storage& storage, const StagedWrite& write, const Transaction& transaction,
                        const std::function<bool()>& stop);

}  // namespace thetis
