// Prints what LLVM knows of AMDGPU processors, for the test of the processor table: a line for each,
// with its name and its features, and then the word "features" with the name of every one.

#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include <iostream>

using namespace llvm;

int main() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  std::string Error;
  Triple Hsa("amdgcn-amd-amdhsa");
  const Target *Gcn = TargetRegistry::lookupTarget(Hsa, Error);
  const MCSubtargetInfo *Any = Gcn->createMCSubtargetInfo(Hsa, "", "");
  for (const auto &Processor : Any->getAllProcessorDescriptions()) {
    const MCSubtargetInfo *Info = Gcn->createMCSubtargetInfo(Hsa, Processor.Key, "");
    std::cout << Processor.Key;
    for (const auto &Feature : Any->getAllProcessorFeatures())
      if (Info->hasFeature(Feature.Value))
        std::cout << ' ' << Feature.Key;
    std::cout << '\n';
  }
  std::cout << "features";
  for (const auto &Feature : Any->getAllProcessorFeatures())
    std::cout << ' ' << Feature.Key;
  std::cout << '\n';
}
