<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="throne" tilewidth="16" tileheight="16" tilecount="40" columns="8">
 <image source="throne.png" width="128" height="80"/>
 <tile id="11" type="torch">
  <animation>
   <frame tileid="11" duration="270"/>
   <frame tileid="12" duration="270"/>
   <frame tileid="13" duration="270"/>
  </animation>
 </tile>
 <tile id="32" type="pool">
  <properties>
   <property name="cost" type="int" value="2"/>
  </properties>
  <animation>
   <frame tileid="32" duration="480"/>
   <frame tileid="33" duration="480"/>
   <frame tileid="34" duration="480"/>
   <frame tileid="35" duration="480"/>
  </animation>
 </tile>
 <tile id="36" type="pool">
  <properties>
   <property name="cost" type="int" value="2"/>
  </properties>
  <animation>
   <frame tileid="36" duration="480"/>
   <frame tileid="37" duration="480"/>
   <frame tileid="38" duration="480"/>
   <frame tileid="39" duration="480"/>
  </animation>
 </tile>
</tileset>
