#pragma once
constexpr int kLevel = __INCLUDE_LEVEL__;
constexpr int kLine = __LINE__;
