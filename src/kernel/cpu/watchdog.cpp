#include "kernel/cpu/watchdog.h"

#include <algorithm>

namespace sheen::kernel::cpu {
namespace {

constexpr std::chrono::milliseconds kForever = std::chrono::years(1);

}  // namespace

Watchdog::Alarm::Alarm(Watchdog& watchdog, std::chrono::milliseconds timeout)
    : watchdog_(watchdog), deadline_(Clock::now() + std::min(timeout, kForever)) {
  const std::lock_guard lock(watchdog.mutex_);
  watchdog.alarms_.push_back(this);
  if (deadline_ < watchdog.next_look_) watchdog.wake_.notify_one();
  watchdog.next_look_ = std::min(watchdog.next_look_, deadline_);
}

Watchdog::Alarm::~Alarm() {
  const std::lock_guard lock(watchdog_.mutex_);
  std::erase(watchdog_.alarms_, this);
}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(mutex_);
    is_dismissed_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void Watchdog::watch() {
  std::unique_lock lock(mutex_);
  while (!is_dismissed_) {
    const Clock::time_point now = Clock::now();
    // It keeps an appointment whose alarm has gone, so that the next dispatch need not wake it.
    if (next_look_ <= now || next_look_ > now + kForever) next_look_ = now + kForever;
    for (Alarm* alarm : alarms_) {
      if (alarm->deadline_ <= now) {
        alarm->has_rung_ = 1;
      } else {
        next_look_ = std::min(next_look_, alarm->deadline_);
      }
    }
    wake_.wait_until(lock, Clock::time_point(next_look_));
  }
}

}  // namespace sheen::kernel::cpu
