// Tells dispatches that their time is up. One thread serves many, since starting one takes longer than a small kernel.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

namespace sheen::kernel::cpu {

class Watchdog {
 public:
  using Clock = std::chrono::steady_clock;

  // Rings if it is still alive when the time is up.
  class Alarm {
   public:
    Alarm(Watchdog& watchdog, std::chrono::milliseconds timeout);
    Alarm(const Alarm&) = delete;
    Alarm& operator=(const Alarm&) = delete;
    ~Alarm();

    const std::atomic<uint32_t>& has_rung() const { return has_rung_; }

   private:
    friend Watchdog;

    alignas(64) std::atomic<uint32_t> has_rung_ = 0;  // Every core reads it all the time, so it shares no cache line.
    Watchdog& watchdog_;
    Clock::time_point deadline_;
  };

  Watchdog() : thread_([this] { watch(); }) {}
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

 private:
  void watch();

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Alarm*> alarms_;
  Clock::time_point next_look_ = Clock::time_point::max();
  bool is_dismissed_ = false;
  std::thread thread_;
};

}  // namespace sheen::kernel::cpu
