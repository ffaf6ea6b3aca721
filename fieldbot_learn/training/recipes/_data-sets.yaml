# Every data set that a recipe or a test names, by its folder below FIELDBOT_DATA. Manifests take their licences from here.
rows/crdld:
  licence: none stated (CRDLD v1, de Silva et al., University of Lincoln)
rows/crdld_later_growth:
  licence: none stated (CRDLD v2, de Silva et al., University of Lincoln)
film/taco_film:
  licence: by picture ODbL (OpenLitterMap), CC or none stated; export CC BY 4.0 (TACO, Proença and Simões)
film/soil_residue_1m:
  licence: none stated (AgAID Hackathon 2025)
film/cotton_bolls:
  licence: none stated (cotton_seg_ros)
site/coco_people_vehicles_yolo:
  licence: labels CC BY 4.0 (COCO Consortium); Flickr photos under their own terms
site/construction_safety_yolo:
  licence: CC BY 4.0 (Construction Site Safety, Roboflow Universe)
site/construction_machines_coco:
  licence: CC BY 4.0 (Construction Site Safety, Roboflow Universe)
site/excavators_voc:
  licence: MIT (Kerou-Z); the photos' own rights are not stated
appliances/product_photos_yolo:
  licence: none stated (OpenIC; e-waste-detection_AI_AOL)
appliances/appliances_in_rooms_yolo:
  licence: none stated (OpenIC; e-waste-detection_AI_AOL)
appliances/coco_appliances_yolo:
  licence: labels CC BY 4.0 (COCO Consortium); Flickr photos under their own terms

# larger_sets.py lays these out from their repositories.
more/lsp:
  licence: none stated (Leeds Sports Pose Extended, Johnson and Everingham 2011)
  repository: github.com/axelcarlier/lsp at 8fabf31
more/capston:
  licence: CC BY 4.0 claimed (siwookim/capston2, Roboflow Universe); some photos are COCO's, from Flickr
  repository: github.com/ahsanirfan961/Person-Tracker at 49473929
more/penn_fudan:
  licence: none stated (Penn-Fudan, Wang, Shi, Song and Shen 2007)
  repository: github.com/swallan/PennFudanPed at ec1d458
more/voc:
  licence: none stated (photos that appear to be PASCAL VOC's, Everingham et al.; Flickr photos under their own terms)
  repository: github.com/BernieChen96/ImageClassification at 69098f4
more/sorghum:
  licence: none stated (SorghumWeedDataset, Michael and Thenmozhi 2023)
  repository: github.com/JustinaMichael/SorghumWeedDataset_Classification at 0759dd6
more/tracks:
  licence: none stated (kagan94, from image searches)
  repository: github.com/kagan94/road_image_datasets at 785c47d
more/houses:
  licence: none stated (Houses Dataset, Ahmed and Moustafa 2016)
  repository: github.com/emanhamed/Houses-dataset at 5e14821
more/offices:
  licence: Apache-2.0 (the sample photos of Cartucho/mAP)
  repository: github.com/Cartucho/mAP at 3605865
more/televisions:
  licence: none stated (e-waste-detection_AI_AOL)
  repository: github.com/anandiooooooooooooooooooooooooooooooooo/e-waste-detection_AI_AOL at e2d9c00
more/kangaroos:
  licence: none stated (experiencor); for scoring only
  repository: github.com/experiencor/kangaroo at 882bbbd
more/raccoons:
  licence: MIT (Dat Tran); the photos' own rights are not stated; for scoring only
  repository: github.com/datitran/raccoon_dataset at 9393884
