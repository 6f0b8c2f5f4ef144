#include "table/table_lock.h"

#include "table/storage.h"
#include "table/table_gate.h"

namespace thetis {

TableLock::TableLock(Storage& storage, uint64_t table_id, const std::function<bool()>& stop)
    : storage_(storage), table_id_(table_id), gate_(storage.gates().Of(table_id)) {
  if (!stop) {
    gate_->mutex.lock();
    return;
  }
  while (!gate_->mutex.try_lock_for(kStopCheckInterval)) {
    if (stop()) Fail(ErrorCode::kCancelled, "The statement was cancelled.");
  }
}

TableLock::~TableLock() { gate_->mutex.unlock(); }

TablePtr TableLock::table() const { return storage_.catalog().snapshot()->GetTable(table_id_); }

}  // namespace thetis
